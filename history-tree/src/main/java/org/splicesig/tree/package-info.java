/**
 * SHA-256 trees as in RFC 9162 section 2.1, held in flat arrays.
 *
 * <pre>{@code
 * TreeHasher hasher = new TreeHasher();
 * HistoryTree log = new HistoryTree();
 * byte[] first = hasher.leaf(new byte[] {1});
 * log.append(first);
 * log.append(hasher.leaf(new byte[] {2}));
 * byte[] proof = log.inclusionProof(0, log.size());
 * boolean included = Proofs.verifyInclusion(first, 0, log.size(), proof, log.root());
 * }</pre>
 *
 * <p>A hash is 32 bytes, and a proof is hashes end to end, from the leaf upward. Level 0 holds the
 * leaves. Node {@code i} of level {@code l} covers the leaves from {@code i << l}; where it has no
 * right child it equals its left one, which gives the RFC's unbalanced tree.
 */
@NullMarked
package org.splicesig.tree;

import org.jspecify.annotations.NullMarked;
