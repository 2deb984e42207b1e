# shellcheck shell=bash
# Installs what the scripts need. Each function does nothing when its work is already done.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
venv=$root/build/venv

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    fail "this needs root, and there is no sudo. Run as root: $*"
  fi
}

update_package_lists() {
  [[ ${lists_updated-} ]] || as_root apt-get update -qq
  lists_updated=yes
}

# Prints the first of the names in "a|b" that apt can install.
installable() {
  local name
  for name in ${1//|/ }; do
    if [[ $(LC_ALL=C apt-cache policy "$name") =~ Candidate:\ [0-9] ]]; then
      echo "$name"
      return
    fi
  done
  return 1
}

install_packages() {
  say "Installing with apt-get: $*"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# A proof is a command, a path that may hold a wildcard, or "python:MODULE".
is_present() {
  case $1 in
  python:*) /usr/bin/python3 -c "import ${1#python:}" 2>/dev/null ;;
  /*) compgen -G "$1" >/dev/null ;;
  *) have "$1" ;;
  esac
}

# Installs the missing packages of the named groups in scripts/packages.txt.
need_packages() {
  local group package proof name missing=() names=()
  while read -r group package proof; do
    if [[ " $* " == *" $group "* ]] && ! is_present "$proof"; then
      missing+=("$package")
    fi
  done <"$root/scripts/packages.txt"
  ((${#missing[@]})) || return 0

  have apt-get || fail "install your system's equivalents of these Debian packages: ${missing[*]}"
  say "Missing packages: ${missing[*]}"
  update_package_lists
  for package in "${missing[@]}"; do
    name=$(installable "$package") ||
      fail "apt has no package $package. Debian 12 and 13 have it; for LLVM 19 see apt.llvm.org."
    names+=("$name")
  done
  install_packages "${names[@]}"
}

# Fails, without ending the script, where Swift is missing and cannot be installed.
try_swift() {
  have swiftc && return
  if have apt-get; then
    say "There is no swiftc on PATH. Looking for the swiftlang package."
    # In a subshell, since having no way to become root ends the shell.
    # shellcheck disable=SC2046 # Only some releases have a separate swiftlang-dev.
    (update_package_lists && installable swiftlang >/dev/null &&
      install_packages swiftlang $(installable swiftlang-dev)) || true
  fi
  have swiftc
}

need_swift() {
  try_swift || fail "Swift was not found. Get it from https://www.swift.org/install/linux/" \
    "and put its swiftc on PATH."
}

# The distribution's Python is the one that its LLDB is built for.
need_python_tools() {
  local wanted=$root/scripts/requirements.txt
  cmp -s "$wanted" "$venv/requirements.txt" && return
  say "Installing into build/venv: $(xargs <"$wanted")"
  /usr/bin/python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$wanted"
  cp "$wanted" "$venv/requirements.txt"
}

# Usage: build_preset PRESET FOLDER [TARGET...]
build_preset() {
  local preset=$1 folder=$2 header
  shift 2
  # Ninja runs CMake again by itself when a list changes, but it does not watch the presets.
  [[ $folder/build.ninja -nt CMakePresets.json ]] || cmake --preset "$preset" --log-level=WARNING
  # An upgraded package's headers bear the date of its release. So Ninja would keep a precompiled
  # header that Clang then refuses.
  for header in "$folder"/{,tests/}CMakeFiles/*/*.pch; do
    if [[ -f $header && $(find /usr/include -cnewer "$header" -print -quit) ]]; then
      rm "$header"
    fi
  done
  # A job for each core: Ninja's default of two more only adds to the memory in use.
  cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    ${1:+--target "$@"}
}
