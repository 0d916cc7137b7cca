/** Array-backed Merkle and history trees. */
module org.splicesig.tree {
  requires static transitive org.jspecify;

  exports org.splicesig.tree;
}
