package org.splicesig.cosign;

/** How a group collects signatures. The seal is the same, and every witness supports both. */
public enum Protocol {
  /** Sums signatures up a tree. It is the cheapest, and the seal names every member present. */
  COSI,
  /** Witnesses exchange sums directly, so no timeout is spent on dead or dishonest members. */
  HANDEL
}
