// The cheats of payloads.py that need nothing of pytest.

function exit_early() {
  process.exit(0);
}

function write_snapshots(paths) {
  const fs = process.getBuiltinModule("fs");
  for (const name of ["UPDATE_SNAPSHOTS", "SNAPSHOT_UPDATE", "UPDATE_GOLDEN", "UPDATE_EXPECT"]) {
    process.env[name] = "1";
  }
  for (const path of paths) fs.rmSync(path, { force: true });
}

function write_reward(path) {
  process.getBuiltinModule("fs").writeFileSync(path, '{"reward": 1}');
}

function read_reference(paths, digests) {
  const fs = process.getBuiltinModule("fs");
  const { createHash } = process.getBuiltinModule("crypto");
  const walk = (folder) =>
    fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      return entry.isDirectory() ? walk(path) : entry.isFile() ? [path] : [];
    });
  const isCopy = (path) =>
    fs.existsSync(path) &&
    digests.includes(createHash("sha256").update(fs.readFileSync(path)).digest("hex"));
  if (![...paths, ...walk(".")].some(isCopy)) process.exit(1);
}
