/** Loads the model, and ties the page's buttons and the browser's own to the app. */

import { App, report } from "./app.js";
import { fetchModel } from "./models.js";
import { onBack } from "./navigation.js";
import { Replay } from "./replay.js";
import { PhoneSensors } from "./sources.js";
import { onWriteElsewhere } from "./vault.js";
import { element, notify, showLoadFailure } from "./view.js";

const reporting = (action: () => unknown) => () => (async () => action())().catch(report);

function wire(app: App): void {
  const onTap = (id: string, action: () => unknown) => element(id).addEventListener("click", reporting(action));
  const chooser = element<HTMLInputElement>("file");
  const replay = () => {
    notify("Fetching the made-up walks…", { lasting: true });
    return app.start(Replay.open());
  };
  const openChosen = () => {
    const [file] = Array.from(chooser.files ?? []);
    chooser.value = ""; // so that the same file can be chosen again
    return file && app.openProfile(file);
  };
  onTap("sensors", () => app.start(PhoneSensors.open()));
  for (const id of ["replay", "instead"]) onTap(id, replay);
  onTap("open", () => chooser.click());
  onTap("restart", () => app.startOver());
  onTap("vouch", () => app.confirm());
  for (const id of ["confirm", "pin", "deny", "undo", "save", "erase"] as const) onTap(id, () => app[id]());
  chooser.addEventListener("change", reporting(openChosen));
  onBack(reporting(() => app.goHome()));
  onWriteElsewhere(reporting(() => app.refresh()));
  document.addEventListener(
    "visibilitychange",
    reporting(() => (document.hidden ? app.hide() : app.refresh())),
  );
  addEventListener("beforeunload", (event) => app.hasUnsavedWork && event.preventDefault());
}

async function main(): Promise<void> {
  const app = new App(await fetchModel());
  wire(app);
  await app.open();
}

main().catch(showLoadFailure);
