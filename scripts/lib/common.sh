# shellcheck shell=bash
# Sourced by every script: strict mode, the project's root as the working folder, and set-up steps.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=scripts/lib/debian_jdk.sh
source scripts/lib/debian_jdk.sh
# shellcheck source=scripts/lib/native_image.sh
source scripts/lib/native_image.sh

# Debian's own Python, since another may come first on PATH and lack Debian's pytest.
readonly python=/usr/bin/python3
export PYTHONDONTWRITEBYTECODE=1
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1

say() {
    printf '==> %s\n' "$*" >&2
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# install_packages PURPOSE...: installs what packages.txt lists for these purposes, if missing.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        say "Not a Debian system: assuming the equivalents of scripts/packages.txt are installed"
        return
    fi
    local purpose package missing=()
    while read -r purpose package; do
        [[ " $* " == *" $purpose "* ]] || continue
        # Any JDK will do, wherever it came from.
        if [[ $purpose == jdk ]] && command -v javac >/dev/null; then continue; fi
        is_installed "$package" || missing+=("$package")
    done <scripts/packages.txt
    ((${#missing[@]} > 0)) || return 0
    say "Installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs the other JDKs. The tests report any that stay missing.
install_jdks() {
    local folder=${VMCORE_JDKS:-$HOME/.cache/vmcore-analyze/jdks} major
    for major in 8 11 21 25 26 27; do
        [[ ! -x $folder/$major/bin/javac ]] || continue
        say "Installing JDK $major in $folder"
        if ((major > 25)); then
            unpack_debian_jdk "$major" "$folder/$major" ||
                say "No JDK $major: Debian's unstable suite could not be read"
        elif ! command -v micromamba >/dev/null; then
            say "No JDK $major: micromamba is not installed"
        else
            micromamba create -y -q -p "$folder/$major" -c conda-forge "openjdk=$major" ||
                say "No JDK $major: micromamba failed"
        fi
    done
    install_aarch64 4k 17 25
    install_native_images 25
}

# configure FOLDER [CMAKE_OPTION...]: a folder that is already configured keeps its generator.
configure() {
    local folder=$1 generator=(-G Ninja)
    shift
    if [[ -f $folder/CMakeCache.txt ]]; then generator=(); fi
    cmake -S . -B "$folder" "${generator[@]}" "$@"
}

# use_compiler_cache FOLDER: has ccache keep the objects of this tree there, for any copy of it.
use_compiler_cache() {
    export CCACHE_DIR=$1/build-ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_MAXSIZE=500M
}

# run_pytest FOLDER [PYTEST_OPTION...]: tests the program that was built there, on every CPU.
run_pytest() {
    local folder=$1
    shift
    VMCORE_PROGRAM=$PWD/$folder/vmcore-analyze "$python" -m pytest -q \
        --numprocesses "$(nproc)" --dist loadgroup "$@"
}

corekit() {
    PYTHONPATH=fixtures "$python" -m corekit "$@"
}
