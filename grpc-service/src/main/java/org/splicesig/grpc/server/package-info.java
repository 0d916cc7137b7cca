/** The running service: calls, admission, keys and health. Not API. */
@NullMarked
package org.splicesig.grpc.server;

import org.jspecify.annotations.NullMarked;
