/**
 * SHA-256 trees as in RFC 9162 section 2.1, held in flat arrays.
 *
 * <p>A hash is 32 bytes, and a proof is hashes end to end, from the leaf upward. Level 0 holds the
 * leaves. Node {@code i} of level {@code l} covers the leaves from {@code i << l}; where it has no
 * right child it equals its left one, which gives the RFC's unbalanced tree.
 */
@NullMarked
package org.splicesig.tree;

import org.jspecify.annotations.NullMarked;
