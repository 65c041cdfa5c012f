"""The kernel's process."""

import sys

from breezed import children

if __name__ == "__main__":
    children.die_with_parent()
    from ipykernel.kernelapp import IPKernelApp

    IPKernelApp.launch_instance(["-f", sys.argv[1], "--HistoryManager.enabled=False"])
