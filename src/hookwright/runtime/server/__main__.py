import sys

from hookwright.runtime.dispatch import Caller
from hookwright.runtime.server.loop import Server

Server(Caller(*sys.argv[1:])).serve()
