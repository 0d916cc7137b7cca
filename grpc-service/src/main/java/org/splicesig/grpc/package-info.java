/** The gRPC service, and a client for it behind the interfaces of the embedded queues. */
@NullMarked
package org.splicesig.grpc;

import org.jspecify.annotations.NullMarked;
