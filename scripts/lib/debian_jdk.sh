# shellcheck shell=bash
# Unpacks a JDK of Debian's unstable suite, for releases that conda-forge lacks. The system's own
# packages and apt's state stay as they are.

# unstable_apt STATE ARGUMENT...: apt-get on the unstable suite, with its lists kept in STATE.
unstable_apt() {
    local state=$1
    shift
    apt-get -qq -o Dir::State="$state" -o Dir::Cache="$state" -o Dir::State::status=/dev/null \
        -o Dir::Etc::SourceList="$state/sources" -o Dir::Etc::SourceParts=- \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

# download_unstable STATE PACKAGE...: saves the packages in STATE, from this machine's own mirror.
download_unstable() {
    local state=$1 release mirror
    shift
    # shellcheck source=/dev/null
    release=$(source /etc/os-release && echo "$VERSION_CODENAME")
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
        "Release: $release" 'Component: main' | sed -n 1p)
    mkdir -p "$state/lists/partial" &&
        echo "deb $mirror unstable main" >"$state/sources" &&
        unstable_apt "$state" update --error-on=any &&
        (cd "$state" && unstable_apt "$state" download "$@")
}

# unpack_debian_jdk MAJOR HOME: makes HOME a link to that JDK, which runs on its suite's C library.
unpack_debian_jdk() {
    local major=$1 home root file
    home=$(realpath -ms "$2")
    root=$(dirname "$home")/.unstable-$major
    local jdk=$root/usr/lib/jvm/java-$major-openjdk-amd64 libraries=$root/usr/lib/x86_64-linux-gnu
    rm -rf "$root"
    download_unstable "$root/apt" libc6 libgcc-s1 libstdc++6 zlib1g \
        "openjdk-$major-jre-headless" "openjdk-$major-jdk-headless" || return
    for file in "$root"/apt/*.deb; do dpkg-deb --extract "$file" "$root" || return; done
    rm -r "$root/apt"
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
