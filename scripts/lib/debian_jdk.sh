# shellcheck shell=bash
# Unpacks JDKs of Debian's other suites and CPUs. The system's own packages and apt's state stay as
# they are.

# unpack_packages SUITE ARCHITECTURE ROOT PACKAGE...: from this machine's own mirror. Of a kernel's
# metapackage it takes the kernel.
unpack_packages() {
    local suite=$1 architecture=$2 root=$3 state=$3/apt release mirror package packages=()
    shift 3
    # shellcheck source=/dev/null
    release=$(source /etc/os-release && echo "$VERSION_CODENAME")
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
        "Release: $release" 'Component: main' | sed -n 1p)
    local apt=(-qq -o Dir::State="$state" -o Dir::Cache="$state" -o Dir::State::status=/dev/null
        -o Dir::Etc::SourceList="$state/sources" -o Dir::Etc::SourceParts=-
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture"
        -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)")
    rm -rf "$root"
    mkdir -p "$state/lists/partial" &&
        echo "deb $mirror $suite main" >"$state/sources" &&
        apt-get "${apt[@]}" update --error-on=any || return
    for package in "$@"; do
        if [[ $package == linux-image-* ]]; then
            package=$(apt-cache "${apt[@]}" depends "$package" | grep -om1 'linux-image-[0-9].*')
        fi
        packages+=("$package")
    done
    (cd "$state" && apt-get "${apt[@]}" download "${packages[@]}") || return
    for package in "$state"/*.deb; do dpkg-deb --extract "$package" "$root" || return; done
    rm -r "$state"
}

# unpack_jdk_packages SUITE ARCHITECTURE ROOT MAJOR: with that suite's C library.
unpack_jdk_packages() {
    unpack_packages "$1" "$2" "$3" libc6 libgcc-s1 libstdc++6 zlib1g \
        "openjdk-$4-jre-headless" "openjdk-$4-jdk-headless"
}

# unpack_debian_jdk MAJOR HOME: makes HOME a link to that JDK, which runs on its suite's C library.
unpack_debian_jdk() {
    local major=$1 home root file
    home=$(realpath -ms "$2")
    root=$(dirname "$home")/.unstable-$major
    local jdk=$root/usr/lib/jvm/java-$major-openjdk-amd64 libraries=$root/usr/lib/x86_64-linux-gnu
    unpack_jdk_packages unstable amd64 "$root" "$major" || return
    # Its settings are links into /etc.
    while read -r file; do
        ln -sf "$root$(readlink "$file")" "$file"
    done < <(find "$jdk" -lname '/etc/*')
    for file in "$jdk"/bin/* "$jdk/lib/jspawnhelper"; do
        patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" \
            --force-rpath --set-rpath "\$ORIGIN/../lib:$libraries" "$file" || return
    done
    ln -sfn "$jdk" "$home"
}

# install_aarch64 PART...: for corekit's emulated machine. A part is a JDK's major version, or the
# kernel of a page size: 4k or 16k.
install_aarch64() {
    local folder=${VMCORE_JDKS:-$HOME/.cache/vmcore-analyze/jdks}/.aarch64 part new unpack
    local -A suites=([8]=unstable [11]=bullseye [17]=bookworm [21]=trixie [25]=trixie)
    local -A kernels=([4k]=linux-image-arm64 [16k]=linux-image-arm64-16k)
    for part in "$@"; do
        [[ ! -e $folder/$part ]] || continue
        say "Installing $folder/$part"
        new=$folder/unfinished-$part
        if [[ -v kernels[$part] ]]; then
            unpack=(unpack_packages trixie arm64 "$new" "${kernels[$part]}" busybox-static)
        else
            unpack=(unpack_jdk_packages "${suites[$part]:-unstable}" arm64 "$new" "$part")
        fi
        if "${unpack[@]}"; then
            mv "$new" "$folder/$part"
        else
            say "No $part for aarch64: Debian's suite could not be read"
        fi
    done
}
