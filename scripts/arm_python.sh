#!/usr/bin/env bash
# Makes FOLDER/python, which runs this checkout on an ARM CPU that qemu-user emulates.
# It needs micromamba, and Debian's package qemu-user.
set -euo pipefail
folder=$(realpath "${1:?Give a new folder.}")
checkout=$(realpath "$(dirname "$0")/..")
version=$(cat "$checkout/.python-version")
qemu=$(command -v qemu-aarch64)
mkdir "$folder"

micromamba create -y -q -p "$folder/root" -c conda-forge --platform linux-aarch64 \
    --no-pyc "python=$version" libstdcxx sysroot_linux-aarch64=2.34
pip wheel -q --no-deps -w "$folder" "$checkout"
pip install -q --target "$folder/site" --only-binary :all: \
    --platform=manylinux_2_{17,24,26,27,28,34}_aarch64 "$folder"/*.whl

cat > "$folder/python" <<END
#!/usr/bin/env bash
PYTHONPATH=${checkout@Q}:${folder@Q}/site exec ${qemu@Q} -cpu neoverse-n1 \\
    -L ${folder@Q}/root/aarch64-conda-linux-gnu/sysroot \\
    -E LD_LIBRARY_PATH=${folder@Q}/root/lib ${folder@Q}/root/bin/python "\$@"
END
chmod +x "$folder/python"
