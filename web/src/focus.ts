// Who gets the keys.

/** A control that is worked with the pointer lets go of them, or the space bar would press the last button again. */
export function freeKeysAfterClicks(): void {
  let isPointing = false;
  const letGoOf = (kinds: string) => (event: Event) => {
    if (isPointing && event.target instanceof HTMLElement && event.target.matches(kinds)) event.target.blur();
  };
  const note = (event: Event) => {
    isPointing = event.type === "pointerdown";
  };
  document.addEventListener("pointerdown", note, true);
  document.addEventListener("keydown", note, true);
  document.addEventListener("click", letGoOf("button, summary, [type=checkbox]"), true);
  document.addEventListener("change", letGoOf("header select, footer select, aside select"), true);
}
