// Goes in front of each widget's own script (see script.py).

// anywidget holds a widget's messages back until its script has loaded. If the browser is too busy to
// load it within 2 s, all of them are dropped from then on. Once the script runs they need no holding
// back, so they go straight to ipywidgets' handler.
function initialize({ model }) {
  const whole = model.set({}); // Backbone returns the model itself, of which we are given only a part
  const receive = whole?.comm && Object.getPrototypeOf(whole.constructor.prototype)._handle_comm_msg;
  if (receive) whole.comm.on_msg(receive.bind(whole));
}
