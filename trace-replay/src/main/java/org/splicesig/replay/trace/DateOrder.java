package org.splicesig.replay.trace;

/** How to read a date such as 1/2/2010. */
public enum DateOrder {
  /** The day is first. */
  DMY,
  /** The month is first. */
  MDY
}
