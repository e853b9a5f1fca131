for (const row of document.querySelectorAll("article:has(audio)")) {
  const [audio, button, wave, cursor] = ["audio", ".play", "svg", "line"].map((name) => row.querySelector(name));
  const words = row.querySelectorAll("[data-start]");

  const show = () => {
    const time = audio.currentTime;
    for (const word of words) word.classList.toggle("lit", word.dataset.start <= time && time < word.dataset.end);
    cursor.setAttribute("transform", `translate(${(time / wave.dataset.seconds) * wave.viewBox.baseVal.width})`);
  };
  const follow = () => {
    show();
    if (!audio.paused) requestAnimationFrame(follow);
  };
  const playFrom = (time) => {
    audio.currentTime = time;
    audio.play();
  };

  audio.onplay = () => {
    for (const other of document.querySelectorAll("audio")) if (other !== audio) other.pause();
    button.setAttribute("aria-pressed", true);
    follow();
  };
  audio.onpause = () => button.setAttribute("aria-pressed", false);
  audio.ontimeupdate = show;
  button.onclick = () => (audio.paused ? audio.play() : audio.pause());
  wave.onclick = (event) => {
    const box = wave.getBoundingClientRect();
    playFrom(((event.clientX - box.left) / box.width) * wave.dataset.seconds);
  };
  for (const word of words) word.onclick = () => playFrom(Number(word.dataset.start));
}

for (const button of document.querySelectorAll(".copy")) {
  button.onclick = () => {
    const listing = button.previousElementSibling;
    listing.select();
    navigator.clipboard?.writeText(listing.value).then(() => (button.textContent = "Copied"));
  };
}
