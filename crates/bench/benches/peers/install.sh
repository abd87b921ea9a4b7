#!/bin/sh
# Installs the tools that Goldlens is measured beside, each in FOLDER/<tool>/venv. It needs uv.
set -eu
root=${1:?usage: install.sh FOLDER}

install() {
  folder=$root/$1 python=$2
  shift 2
  # The benchmark keeps an empty database there, which another version might not open.
  rm -rf "$folder/blank"
  uv venv --clear --python "$python" "$folder/venv"
  uv pip install --compile-bytecode --python "$folder/venv/bin/python" "$@"
}

install ls 3.11 label-studio==1.23.2
install potato 3.11 potato-annotation==2.12.1
# doccano does not start with later versions of these three.
install doccano 3.10 doccano==1.8.4 'marshmallow<4' 'numpy<2' 'setuptools<80'
