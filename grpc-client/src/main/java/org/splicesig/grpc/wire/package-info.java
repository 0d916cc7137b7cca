/** What client and server agree on. Not API. */
@NullMarked
package org.splicesig.grpc.wire;

import org.jspecify.annotations.NullMarked;
