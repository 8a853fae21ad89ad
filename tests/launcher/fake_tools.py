"""Shell scripts that stand in for the tools the launcher runs. $SANDBOX is the test's folder."""

# Each call is recorded. A test makes a tool misbehave by leaving a script in $SANDBOX/hooks.
PROLOGUE = """\
#!/bin/sh
PATH=$REAL_PATH
tool=${0##*/}
echo "$tool $*" >>"$SANDBOX/calls"
if [ -f "$SANDBOX/hooks/$tool" ]; then . "$SANDBOX/hooks/$tool"; fi
after() { flag=$1; shift; while [ $# -gt 1 ] && [ "$1" != "$flag" ]; do shift; done; echo "$2"; }
"""

CMAKE = """\
folder=$(after -B "$@")
mkdir -p "$folder"
touch "$folder/build.ninja"
for argument; do
  case $argument in
    -DCMAKE_INSTALL_PREFIX=*) echo "${argument#*=}" >"$folder/prefix" ;;
    -D*) echo "${argument#-D}" | sed 's/=/:STRING=/' >>"$folder/CMakeCache.txt" ;;
  esac
done
"""

NINJA = """\
cd "$(after -C "$@")" || exit 1
for target; do :; done
case $target in
  install)
    for package in Kokkos KokkosKernels; do
      mkdir -p "$(cat prefix)/lib/cmake/$package"
      touch "$(cat prefix)/lib/cmake/$package/${package}Config.cmake"
    done ;;
  heddle_program) mkdir -p bin; cp --update "$SANDBOX/program" bin/heddle ;;
  all | heddle_simt | heddle-regular | heddle-sparse | heddle-sparse-bench | heddle-distributed) ;;
  *) echo "ninja: error: unknown target '$target'"; exit 1 ;;
esac
if [ -f "built-$target" ]; then echo "ninja: no work to do."; else echo "[1/1] Linking"; touch "built-$target"; fi
"""

APT_GET = """\
case " $* " in
  *" indextargets "*)
    echo 'file:/vendor/ stable main Vendor'
    echo 'file:/distribution/ stable main Debian' ;;
  *" source "*) cp "$SANDBOX/trilinos_13.2.0.orig.tar.gz" .; cp sources.list "$SANDBOX" ;;
esac
"""

GXX = 'case $1 in -dumpversion) echo 12 ;; *) echo "$tool 12.2.0" ;; esac\n'

SUDO = 'shift; PATH=$SANDBOX/bin exec "$@"\n'

MICROMAMBA = """\
prefix=$(after --prefix "$@")
mkdir -p "$prefix/bin" "$prefix/lib"
touch "$prefix/lib/libgomp.so.1" "$prefix/lib/libcudart.so.12"
cp "$SANDBOX/conda-nvcc" "$prefix/bin/nvcc"
"""


DOWNLOADING_MICROMAMBA = """\
prefix=$(after --prefix "$@")
mkdir -p "$prefix/bin" "$prefix/conda-meta" "$CONDA_PKGS_DIRS"
install /dev/null "$prefix/bin/micromamba"
touch "$CONDA_PKGS_DIRS/fmt-1.conda"
echo '{"fn": "fmt-1.conda"}' >"$prefix/conda-meta/fmt-1.json"
"""


def nvcc(version: str, *capabilities: int) -> str:
    codes = " ".join(f"sm_{capability}" for capability in capabilities)
    return f'case $1 in --version) echo "release, V{version}" ;; *) printf "%s\\n" {codes} ;; esac\n'
