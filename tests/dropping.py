"""Drops a file on the game as a file manager does, by X11's drag-and-drop protocol."""

import ctypes
import time


def drop(window, data, types=("text/uri-list",)):
    """Returns whether the game said that it took the drop."""
    from pyglet.libs.x11 import xlib  # noqa: PLC0415

    display, target = xlib.XOpenDisplay(window.display.encode()), window.ask("window._window")
    source = xlib.XCreateSimpleWindow(
        display, xlib.XDefaultRootWindow(display), *(0, 0, 1, 1), 0, 0, 0
    )

    def atom(name):
        return xlib.XInternAtom(display, name.encode(), False)

    def put(owner, name, kind, bits, values):
        raw = ctypes.cast(values, ctypes.POINTER(ctypes.c_ubyte))
        xlib.XChangeProperty(display, owner, name, kind, bits, 0, raw, len(values))

    def send(name, *numbers):
        event = xlib.XEvent()
        message = event.xclient
        message.type, message.window, message.format = xlib.ClientMessage, target, 32
        message.message_type, message.data.l[: 1 + len(numbers)] = atom(name), (source, *numbers)
        xlib.XSendEvent(display, target, False, 0, ctypes.byref(event))

    assert window.ask("window._file_drops"), "no file manager would offer it anything"
    offered = [atom(name) for name in types]
    put(source, atom("XdndTypeList"), atom("ATOM"), 32, (ctypes.c_ulong * len(types))(*offered))
    xlib.XSetSelectionOwner(display, atom("XdndSelection"), source, 0)
    send("XdndEnter", 5 << 24 | (len(types) > 3), *offered[:3])
    send("XdndPosition", 0, 300 << 16 | 300, 0, atom("XdndActionCopy"))
    send("XdndDrop", 0, 0)
    event, deadline = xlib.XEvent(), time.monotonic() + window.patience
    try:
        while time.monotonic() < deadline:
            if not xlib.XPending(display):
                window.settle(1)
                continue
            xlib.XNextEvent(display, ctypes.byref(event))
            if event.type == xlib.SelectionRequest:
                asked, reply = event.xselectionrequest, xlib.XEvent()
                put(asked.requestor, asked.property, asked.target, 8, data.encode())
                reply.type = xlib.SelectionNotify
                for name in ("requestor", "selection", "target", "property"):
                    setattr(reply.xselection, name, getattr(asked, name))
                xlib.XSendEvent(display, asked.requestor, False, 0, ctypes.byref(reply))
            elif event.xclient.message_type == atom("XdndFinished"):
                return bool(event.xclient.data.l[1])
        raise AssertionError("the game never finished the drop")
    finally:
        xlib.XCloseDisplay(display)
