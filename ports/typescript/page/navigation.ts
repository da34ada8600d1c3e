/** A run is one entry in the browser's history, so that Back leads home from it, and away from home. */

const IN_RUN = "session";

let inRun = false;
/** Whether the page's own step back is under way. A new entry must wait for it, or it would be the one stepped over. */
let steppingBack = false;

function settle(): void {
  if (steppingBack || inRun === (history.state === IN_RUN)) return;
  if (inRun) history.pushState(IN_RUN, "");
  else {
    steppingBack = true;
    history.back();
  }
}

export function enterRun(): void {
  inRun = true;
  settle();
}

export function leaveRun(): void {
  inRun = false;
  settle();
}

/** A reload or Forward may land on a run's entry with no run, and that entry is then left too. */
export function onBack(goHome: () => void): void {
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => {
    if (inRun && !steppingBack) {
      inRun = false;
      goHome();
    }
    steppingBack = false;
    settle();
  });
  settle();
}
