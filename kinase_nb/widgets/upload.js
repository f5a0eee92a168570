// Sends the chosen files to the kernel (see upload.py) in parts, each once the last has arrived.

const PART = 2 ** 21; // bytes; Jupyter drops the connection at a message of 10 MB

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  const label = "Upload…";
  const button = Object.assign(document.createElement("button"), { className: "jupyter-button mod-primary", textContent: label });
  el.append(button, input);
  button.onclick = () => input.click();

  let answer;
  const answered = (accepted) => answer?.(accepted);
  const send = (message, buffers) => new Promise((resolve) => ((answer = resolve), model.send(message, undefined, buffers)));

  async function sendAll(files) {
    const total = files.reduce((sum, file) => sum + file.size, 0);
    if (!(await send({ start: total }))) return;
    let sent = 0;
    for (const file of files) {
      for (let at = 0; at === 0 || at < file.size; at += PART) {
        const part = await file.slice(at, at + PART).arrayBuffer();
        sent += part.byteLength;
        if (!(await send({ name: file.name }, [part]))) return;
        button.textContent = `Uploading: ${Math.round((100 * sent) / (total || 1))} %`;
      }
    }
    await send({ done: true });
  }

  input.onchange = async () => {
    button.disabled = true;
    try {
      if (input.files.length) await sendAll([...input.files]);
    } finally {
      Object.assign(button, { disabled: false, textContent: label });
      input.value = "";
    }
  };
  model.on("msg:custom", answered);
  return () => model.off("msg:custom", answered);
}

export default { initialize, render };
