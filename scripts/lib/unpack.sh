# shellcheck shell=bash
# Other versions of LLDB, unpacked under build/hosts and not installed: their Python packages
# conflict with each other, so installing one would remove lldb-19.
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

hosts=$root/build/hosts

# Usage: unpack FOLDER PACKAGE...
unpack() {
  local folder=$1 package
  shift
  for package in "$@"; do
    [[ ! -e $folder/$package.unpacked ]] || continue
    installable "$package" >/dev/null || update_package_lists
    installable "$package" >/dev/null || fail "apt has no package $package. Debian 12 has it."
    say "Unpacking $package into ${folder#"$root"/}"
    mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package")
    dpkg -x "$folder/$package"_*.deb "$folder"
    rm "$folder/$package"_*.deb
    touch "$folder/$package.unpacked"
  done
}

# Prints the path of a script that runs the LLDB of that version, with its own Python module.
unpacked_lldb() {
  local version=$1 folder=$hosts/$1 module
  local prefix=$folder/usr/lib/llvm-$version libraries=$folder/usr/lib/x86_64-linux-gnu
  unpack "$folder" {lldb-,liblldb-,python3-lldb-,libllvm,libclang-cpp}"$version" libipt2 python3-six
  module=$(find "$prefix/lib" -name embedded_interpreter.py)
  # The Python module of LLDB 14 links to this, which only the -dev package has.
  ln -sfn "$libraries/liblldb-$version.so.1" "$prefix/lib/liblldb.so"
  cat >"$folder/lldb" <<WRAPPER
#!/usr/bin/env bash
export LD_LIBRARY_PATH=$(printf %q "$libraries:$prefix/lib")
export PYTHONPATH=$(printf %q "${module%/lldb/*}:$folder/usr/lib/python3/dist-packages")
export LLDB_DEBUGSERVER_PATH=$(printf %q "$prefix/bin/lldb-server")
exec $(printf %q "$prefix/bin/lldb") "\$@"
WRAPPER
  chmod +x "$folder/lldb"
  echo "$folder/lldb"
}
