package org.splicesig.cosign;

/** How a group gathers its signatures. The seal is the same, and every witness speaks both. */
public enum Protocol {
  /** Up a tree: the least work, and a seal that names everybody who is present. */
  COSI,
  /**
   * Between all the witnesses, with no timeouts: as fast with many dead or dishonest as without.
   */
  HANDEL
}
