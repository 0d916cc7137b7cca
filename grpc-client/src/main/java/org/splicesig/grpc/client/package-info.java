/** The Java client's implementation. Not API. */
@NullMarked
package org.splicesig.grpc.client;

import org.jspecify.annotations.NullMarked;
