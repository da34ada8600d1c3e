/** Enrolment from a stream of samples. */

import { call, explained, file } from "./core.js";
import type { Model } from "./model.js";
import { Profile } from "./profile.js";
import { shortfall } from "./recordings.js";
import type { Columns } from "./samples.js";
import { Stream } from "./stream.js";
import { BACKLOG, type Progress } from "./terms.js";

/** It is done after `targetS` of walking. A `Session` also carries an enrolment over restarts. */
export class Enroller extends Stream<Progress> {
  constructor(model: Model, name = "owner", { targetS = 60 } = {}) {
    const options = { name, targetS, backlog: BACKLOG };
    super("enroller", model, [options], [options]);
  }

  get progress(): Progress {
    return call("enroller_progress", this.handle);
  }

  /** Accept samples from a clock that has restarted. The walking so far is kept. */
  async resetClock(): Promise<void> {
    await this.inTurn(() => call("enroller_reset_clock", this.handle));
  }

  /** The profile so far; 15 s of walking is the least. */
  finish(): Promise<Profile> {
    const finish = () => new Profile(file("enroller_finish", [this.handle]));
    return this.inTurn(() => explained(finish, (error) => shortfall(error, this.progress)));
  }

  protected take(samples: Columns): Progress {
    call("enroller_push", this.handle, samples);
    return this.progress;
  }
}
