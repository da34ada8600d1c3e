/** The numbers that turn similarities into log-likelihood ratios, and those into decisions. */

/** log-likelihood ratio = slope * (similarity - neutral). */
export interface Line {
  readonly slope: number;
  readonly neutral: number;
}

/** Levels of summed evidence for the sequential test; see `Trust`. */
export interface Preset {
  readonly accept: number;
  readonly ceiling: number;
  readonly reject: number;
  /** Added to every window's evidence: above 0 favours the owner. */
  readonly bias: number;
}

/** As the bundle's manifest has it. */
export interface Calibration {
  readonly plain: Line;
  readonly gyro: Line;
  readonly presets: Readonly<Record<string, Preset>>;
  /** The least score for `identify` to name someone. */
  readonly match_llr: number;
  /** The least cosine between two parts of a lesson that one person walked. */
  readonly same_walker: number;
  /** The least probability at which a window counts as walking. */
  readonly walking: number;
}

export function checkCalibration({ plain, gyro, presets, match_llr, same_walker, walking }: Calibration): void {
  const levels = Object.values(presets);
  const numbers = [
    ...[plain, gyro].flatMap(({ slope, neutral }) => [slope, neutral]),
    ...levels.flatMap(({ accept, ceiling, reject, bias }) => [accept, ceiling, reject, bias]),
    ...[match_llr, same_walker, walking],
  ];
  if (!numbers.every(Number.isFinite) || Math.min(plain.slope, gyro.slope) <= 0) {
    throw new RangeError("a calibration needs finite numbers and positive slopes");
  }
  if (!levels.every(({ accept, ceiling, reject }) => reject < 0 && accept > 0 && accept <= ceiling)) {
    throw new RangeError("a preset needs reject < 0 < accept <= ceiling");
  }
}
