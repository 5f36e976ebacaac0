"""A private D-Bus with a desktop's notification service on it, which keeps what it is asked to show."""

import subprocess
import threading

from jeepney import HeaderFields, MessageType, message_bus, new_method_return
from jeepney.io.blocking import open_dbus_connection

# No service folder is named, so nothing of the real desktop can be started from this bus.
_CONFIG = """<busconfig><type>session</type><listen>unix:dir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
_ANSWERS = {
    "GetServerInformation": ("ssss", ("test", "test", "1", "1.2")),
    "GetCapabilities": ("as", (["body", "body-markup"],)),
    "Notify": ("u", (1,)),
    "GetAll": ("a{sv}", ({},)),
}


class NotificationServer:
    """Use as a context manager. `shown` holds (application, title, body)."""

    def __init__(self, folder, daemon):
        (folder / "bus.conf").write_text(_CONFIG)
        argv = [daemon, f"--config-file={folder / 'bus.conf'}", "--nofork", "--print-address"]
        self._bus = subprocess.Popen(argv, stdout=subprocess.PIPE, text=True)
        self.address = self._bus.stdout.readline().strip()
        self.shown = []

    def __enter__(self):
        self._connection = open_dbus_connection(self.address)
        self._connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._bus.terminate()
        self._bus.communicate()
        self._thread.join()
        self._connection.close()

    def _serve(self):
        while True:
            try:
                message = self._connection.receive()
            except ConnectionError:
                return
            if message.header.message_type is MessageType.method_call:
                method = message.header.fields[HeaderFields.member]
                if method == "Notify":
                    self.shown.append((message.body[0], *message.body[3:5]))
                self._connection.send(new_method_return(message, *_ANSWERS[method]))
