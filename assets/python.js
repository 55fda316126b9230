// Flet's page always loads a script of this name, which only apps that run Python in the browser need.
// This one stands in for it, to keep the browser from acting on the app's own keys as well.
const onMac = navigator.platform.startsWith("Mac");

addEventListener("keydown", (event) => {
  const command = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey;
  // On a Mac these move the cursor by words. Elsewhere they mean Back and Forward.
  const branch = event.altKey && !onMac && ["ArrowLeft", "ArrowRight"].includes(event.key);
  if (branch || (command && ["k", "s", "[", "]"].includes(event.key))) {
    event.preventDefault();
  }
}, true);

// The app turns the browser's menu off when a session starts, but a reload resumes the session with it on.
addEventListener("contextmenu", (event) => event.preventDefault());
