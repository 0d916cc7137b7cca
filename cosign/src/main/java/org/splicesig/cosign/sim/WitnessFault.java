package org.splicesig.cosign.sim;

/** What is wrong with a witness. The leader is always honest. */
public enum WitnessFault {
  /** It never answers, and its callers learn that only by waiting. */
  DEAD,
  /** It will not sign. */
  REFUSING,
  /** Its round trips are longer, by the {@link Simulation#slowness}. */
  SLOW,
  /** It sends invalid sums. In Handel it floods its peers, and claims the most that it may. */
  INVALID,
  /** It sends a valid sum that includes a member outside its subtree or half. */
  OVERREACHING,
  /** It signs, but relays for nobody. In Handel it floods its peers with valid sums of two. */
  DROPPING,
  /** It signs, relays for nobody, and reports every member of its subtree as lying. */
  BLAMING
}
