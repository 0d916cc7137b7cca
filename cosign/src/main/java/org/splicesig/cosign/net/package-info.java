/** What carries rounds between real members: gRPC, threads and the clock. Not API. */
@NullMarked
package org.splicesig.cosign.net;

import org.jspecify.annotations.NullMarked;
