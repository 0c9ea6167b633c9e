# shellcheck shell=bash
# Installs Google's builds of the Closure Compiler, which are GraalVM native images, from npm.

# unpack_npm_file PACKAGE FILE FOLDER
unpack_npm_file() {
    [[ ! -e $3/$2 ]] || return 0
    local scratch status=0
    mkdir -p "$3"
    scratch=$(mktemp -d "$3/.XXXXXX")
    (cd "$scratch" && tar -xzf "$(npm pack --silent "$1")" "package/$2") &&
        mv "$scratch/package/$2" "$3/$2" || status=$?
    rm -rf "$scratch"
    return "$status"
}

# install_native_images GENERATION...: by GraalVM's release. The tests report any that stay missing.
install_native_images() {
    local -A versions=([22.3]=20240317.0.0 [21]=20250402.0.0 [24]=20250820.0.0 [25]=20261109.0.0)
    local generation folder
    for generation in "$@"; do
        folder=${VMCORE_JDKS:-$HOME/.cache/vmcore-analyze/jdks}/.native-image/$generation
        [[ ! -e $folder/compiler || ! -e $folder/compiler.jar ]] || continue
        command -v npm >/dev/null || install_packages npm
        say "Installing a native image of GraalVM $generation in $folder"
        if ! unpack_npm_file "google-closure-compiler-linux@${versions[$generation]}" compiler "$folder" ||
            ! unpack_npm_file "google-closure-compiler-java@${versions[$generation]}" compiler.jar "$folder"; then
            say "No native image of GraalVM $generation: npm failed"
        fi
    done
}
