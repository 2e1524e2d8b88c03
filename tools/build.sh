# Sourced by the scripts that install packages and build. Each runs from any folder.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${SCFREE_BUILD_DIR:-$root/build}
arrow=$build/arrow
pyarrow_version=27.0.0

product_packages=(g++ cmake make pkg-config opencl-headers opencl-clhpp-headers ocl-icd-opencl-dev
  pocl-opencl-icd libhwloc-dev libhwy-dev libcli11-dev libfmt-dev nlohmann-json3-dev libeigen3-dev
  libclang-dev libmetis-dev libpng-dev libxxhash-dev libopenmpi-dev openmpi-bin
  libicu-dev libisal-dev libzstd-dev libfast-float-dev libtiff-dev libjpeg-dev libexif-dev
  libzip-dev libhdf5-dev zlib1g-dev python3-venv)
packing_packages=(dpkg-dev file)
# shellcheck disable=SC2034
test_packages=(doctest-dev librapidcheck-dev oclgrind spin octave octave-dev python3 git clang
  "${packing_packages[@]}")

# need_packages PACKAGE...: installs those that are missing, beside the product's own.
need_packages() {
  local wanted=("${product_packages[@]}" "$@") missing=() package sudo=()
  if ! command -v apt-get >/dev/null; then
    [[ -e $build/CMakeCache.txt ]] ||
      echo "This needs what Debian calls: ${wanted[*]}. Install them if the build fails." >&2
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    sudo=(sudo)
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
  fi
  echo "Installing ${missing[*]}" >&2
  quietly "${sudo[@]}" apt-get update
  quietly "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

# quietly COMMAND...: shows the command's output only if it fails, and then on standard error.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  echo "$output" >&2
  return 1
}

# need_arrow: Debian has no Arrow C++, which reads Parquet, so this takes it from its makers' wheel.
need_arrow() {
  [[ ! -d $arrow/pyarrow-$pyarrow_version.dist-info ]] || return 0
  echo "Installing pyarrow $pyarrow_version in $arrow" >&2
  rm -rf "$arrow"
  quietly python3 -m venv "$arrow/installer" &&
    quietly "$arrow/installer/bin/pip" install --no-deps --only-binary :all: --target "$arrow" \
      "pyarrow==$pyarrow_version"
}

# configure FOLDER CMAKE_OPTION...
configure() {
  local folder=$1
  shift
  # The tests need more packages, so a new folder builds them only if asked to.
  [[ -e $folder/CMakeCache.txt ]] || set -- -DBUILD_TESTING=OFF -DSCFREE_UNITY=ON "$@"
  [[ ! -d $arrow/pyarrow ]] || set -- -DSCFREE_PYARROW="$arrow/pyarrow" "$@"
  quietly cmake -S "$root" -B "$folder" "$@"
}

# build_target TARGET CMAKE_OPTION...
build_target() {
  local target=$1
  shift
  [[ -e $build/bin/scfree ]] || echo "Building in $build; the first time takes some minutes" >&2
  [[ -e $build/CMakeCache.txt ]] || need_arrow ||
    echo "Going on without it; scfree reads Parquet only if CMake finds another Arrow" >&2
  configure "$build" "$@"
  quietly cmake --build "$build" --parallel "$(nproc)" --target "$target"
}
