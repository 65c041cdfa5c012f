"""The kernel's process."""

import sys

from breezed.children.inside import Link

if __name__ == "__main__":
    link = Link()  # For its limits alone: a kernel is spoken to over ZeroMQ.
    sys.path.append(sys.argv[2])  # Where the libraries are that the user has added.
    from ipykernel.kernelapp import IPKernelApp

    IPKernelApp.launch_instance(["-f", sys.argv[1], "--HistoryManager.enabled=False"])
