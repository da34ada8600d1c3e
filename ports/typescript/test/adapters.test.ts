import assert from "node:assert/strict";
import { test } from "node:test";
import { browserPlatform, fromDeviceMotion, InputError, type Platform } from "../src/index.js";

const G = 9.80665;

test("DeviceMotion: Safari's sign is turned, and degrees become radians about x, y, z", () => {
  const event = (sign: number) => ({
    timeStamp: 1500,
    accelerationIncludingGravity: { x: sign, y: 2 * sign, z: 9 * sign },
    rotationRate: { alpha: 180, beta: -90, gamma: 45 },
  });
  const expected = { timeS: 1.5, acc: [1, 2, 9], gyro: [Math.PI, -Math.PI / 2, Math.PI / 4] };
  assert.deepEqual(fromDeviceMotion(event(1), "android"), expected);
  assert.deepEqual(fromDeviceMotion(event(-1), "ios"), expected);
  assert.throws(() => fromDeviceMotion(event(1), "web" as Platform), InputError);
});

test("DeviceMotion: null fields mean no gyroscope, or no sample", () => {
  const event = { timeStamp: 0, accelerationIncludingGravity: { x: 0, y: 0, z: G } };
  for (const rotationRate of [null, { alpha: null, beta: null, gamma: null }]) {
    assert.deepEqual(fromDeviceMotion({ ...event, rotationRate }, "android"), { timeS: 0, acc: [0, 0, G], gyro: null });
  }
  for (const accelerationIncludingGravity of [null, { x: null, y: null, z: null }]) {
    assert.equal(fromDeviceMotion({ timeStamp: 0, accelerationIncludingGravity }, "android"), null);
  }
});

test("the platform follows the device, not the browser's brand", () => {
  const browsers: [string, number, Platform][] = [
    ["Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) CriOS/126.0 Mobile/15E148 Safari/604.1", 5, "ios"],
    ["Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Version/17.5 Safari/605.1.15", 5, "ios"],
    ["Mozilla/5.0 (Linux; Android 10; K) Chrome/126.0.0.0 Mobile Safari/537.36", 5, "android"],
  ];
  for (const [userAgent, maxTouchPoints, platform] of browsers) {
    assert.equal(browserPlatform({ userAgent, maxTouchPoints }), platform);
  }
});
