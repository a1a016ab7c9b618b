// The runs that the pages are made from. Each is made once, when a check first needs it, and comes with its figures.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";

const { FULLCIRCLE, RECORDING, FOLDER } = process.env;
const TESTS = fileURLToPath(new URL("../../crates/fullcircle-cli/tests/", import.meta.url));
const LINK = "--rtt 150 --loss 3";
export const MARKUP = `</script><img src=x onerror="window.ran=1">`;
export const FILE_MARKUP = "<img src=x onerror=ran=1>";
process.chdir(FOLDER);

/** Status 1 is a run that fails its own checks or a replay that parts from its recording, and those have pages too. */
function fullcircle(line, ...more) {
  const { status, stdout, stderr } = spawnSync(FULLCIRCLE, [...line.split(" "), ...more], { encoding: "utf8" });
  assert.ok(status === 0 || status === 1, `${line}: ${stderr}`);
  return stdout;
}

const json = (line, ...more) => JSON.parse(fullcircle(`${line} --json`, ...more));

function lazily(make) {
  let made;
  return () => (made ??= make());
}

/** A recording's page, and what `replay` says of it. */
function inspect(recording, name, ...flags) {
  fullcircle(`inspect --out ${name}.html`, recording, ...flags);
  return { page: `${name}.html`, replayed: json("replay", recording) };
}

function record(name, flags) {
  const figures = json(`lab run ${name} ${LINK} --record ${name}.fcr ${flags}`);
  return { figures, ...inspect(`${name}.fcr`, name) };
}

function compare(name, flags, ...more) {
  return { figures: json(`lab compare ${flags} --out ${name}`, ...more), page: `${name}/report.html` };
}

export const shove = lazily(() => record("shove", "--seconds 23"));
export const shoveFromTheMiddle = lazily(() => shove() && inspect("shove.fcr", "shove-from", "--from", "10.5"));
export const gunner = lazily(() => record("gunner", "--seconds 14"));
export const pileup = lazily(() => record("pileup", "--poses pileup.csv"));
export const pileupFrom8 = lazily(() => pileup() && inspect("pileup.fcr", "pileup-from", "--from", "8"));
export const long = lazily(() => fullcircle("inspect --out long.html", RECORDING) && { page: "long.html" });
export const firstSample = lazily(() => inspect(`${TESTS}samples/1/match.fcr`, "sample"));
export const firstGunner = lazily(() => inspect(`${TESTS}recordings/gunner-format-1.fcr`, "gunner-1"));

export const tbone = lazily(() => compare("tbone", `tbone ${LINK} --jitter 10`));
/** Ours has to download the level, which this link is too slow for. */
export const slowTbone = lazily(() => compare("slow", "tbone --rate 64 --reorder 2 --duplicate 1 --fps 50 --netcode snap,own-replay,fullcircle"));

/** Each entity's X and Z in `pileup` at a tick. */
export function pileupPlaces(tick) {
  const rows = readFileSync("pileup.csv", "utf8").split("\n").filter((row) => row.startsWith(`${tick},`));
  return new Map(rows.map((row) => row.split(",")).map(([, entity, x, , z]) => [entity, [Number(x), Number(z)]]));
}

/** A recording with another mass in its first block, so that it replays as one from other physics does. */
function withOtherPhysics(recording, name) {
  const [preamble, head, file] = [12, 12, readFileSync(recording)];
  const end = preamble + head + file.readUInt32LE(preamble);
  const plain = inflateRawSync(file.subarray(preamble + head, end));
  // The top of the number's fraction, after its type and its exponent.
  plain[plain.indexOf("mass_kg") + 9] ^= 0x20;
  const [packed, fields] = [deflateRawSync(plain), Buffer.alloc(16)];
  fields.writeUInt32LE(packed.length, 0);
  fields.writeUInt32LE(crc32(packed), 4);
  fields.writeUInt32LE(crc32(fields), 8);
  writeFileSync(`${name}.fcr`, Buffer.concat([file.subarray(0, preamble), fields.subarray(0, head), packed, file.subarray(end)]));
  return inspect(`${name}.fcr`, name);
}

export const shoveAstray = lazily(() => shove() && withOtherPhysics("shove.fcr", "shove-astray"));
export const servedAstray = lazily(async () => withOtherPhysics((await served()).file, "served-astray"));

const oddVehicle = lazily(() => {
  writeFileSync(`${FILE_MARKUP}.toml`, `extends = "saloon"`);
  return `${FILE_MARKUP}.toml`;
});

export const oddReport = lazily(() => {
  writeFileSync("trial.toml", `name = ${JSON.stringify(MARKUP)}\nseconds = 6\n[[vehicles]]\nvehicle = "${oddVehicle()}"`);
  return compare("odd", "trial.toml --netcode snap,fullcircle");
});

/** Passes datagrams on to a port on loopback, but loses those that go up in 200 ms of each second. */
async function lossyRelay(port) {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  let client;
  socket.on("message", (datagram, from) => {
    if (from.port === port) return socket.send(datagram, client, "127.0.0.1");
    client = from.port;
    if (Date.now() % 1000 >= 200) socket.send(datagram, port, "127.0.0.1");
  });
  await once(socket, "listening");
  return socket;
}

/** A dedicated server's recording, which has only hashes, with markup for every name. It goes on until it has corrections. */
export const served = lazily(async () => {
  const [file, children] = [`${FILE_MARKUP}.fcr`, []];
  const begin = (line, ...more) => {
    const child = spawn(FULLCIRCLE, [...line.split(" "), ...more], { stdio: ["ignore", "pipe", "ignore"] });
    children.push({ child, ended: once(child, "exit") });
    return child;
  };
  let relay;
  try {
    const server = begin("serve --listen 127.0.0.1:0 --identity id.pem --seconds 120", "--vehicle", oddVehicle(), "--record", file);
    const [line] = await once(createInterface(server.stdout), "line");
    const [, port, fingerprint] = line.match(/:(\d+)(#\S+)?$/);
    relay = await lossyRelay(Number(port));
    begin(`bots 127.0.0.1:${relay.address().port}${fingerprint ?? ""} --seconds 120 --name`, MARKUP);
    do await sleep(2000);
    while (server.exitCode === null && json("replay", file).corrections.late_input < 3);
  } finally {
    children.forEach(({ child }) => child.kill("SIGTERM"));
    await Promise.all(children.map(({ ended }) => ended));
    relay?.close();
  }
  return { file, ...inspect(file, "served") };
});
