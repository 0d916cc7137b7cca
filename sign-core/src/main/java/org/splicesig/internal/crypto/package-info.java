/**
 * The seal algorithms, each on BouncyCastle and, where it is faster, on ACCP.
 *
 * <p>Providers differ at the edges, and a verdict must not. So a key is validated and put in its
 * canonical form here, by the same code whichever provider will use it, and a seal's encoding is
 * checked before either provider sees it. Only BouncyCastle's lightweight API is used, because
 * building its JCA provider would slow every start.
 */
@NullMarked
package org.splicesig.internal.crypto;

import org.jspecify.annotations.NullMarked;
