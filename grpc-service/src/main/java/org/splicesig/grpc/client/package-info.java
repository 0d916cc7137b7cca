/** The Java client's workings. Not API. */
@NullMarked
package org.splicesig.grpc.client;

import org.jspecify.annotations.NullMarked;
