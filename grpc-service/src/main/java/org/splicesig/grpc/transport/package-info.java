/** Limits and measures what Netty and gRPC accept, before a call's handler sees it. */
@NullMarked
package org.splicesig.grpc.transport;

import org.jspecify.annotations.NullMarked;
