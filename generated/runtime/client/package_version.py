"""Prints the version of a package that this interpreter has. usage: package_version.py NAME"""

import sys
from importlib.metadata import version

if __name__ == "__main__":
    print(version(sys.argv[1]))
