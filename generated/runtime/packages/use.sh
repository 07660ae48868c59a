#!/bin/bash
# use.sh FOLDER COMMAND...: runs a command with a folder's packages ahead of those that it would otherwise find.
PYTHONPATH=$1${PYTHONPATH:+:${PYTHONPATH}} exec "${@:2}"
