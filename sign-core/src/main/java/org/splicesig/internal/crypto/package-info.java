/**
 * The seal algorithms, each on BouncyCastle and, where it is faster, on ACCP.
 *
 * <p>Providers differ on edge cases, but a verdict must not depend on the provider. So the same
 * code validates a key and makes it canonical for both, and a seal's encoding is checked before
 * either provider sees it. Only BouncyCastle's lightweight API is used, because building its JCA
 * provider would slow every start.
 */
@NullMarked
package org.splicesig.internal.crypto;

import org.jspecify.annotations.NullMarked;
