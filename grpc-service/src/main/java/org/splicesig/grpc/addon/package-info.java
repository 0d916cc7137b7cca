/** How the project's other modules add keys and services to the server. Not API. */
@NullMarked
package org.splicesig.grpc.addon;

import org.jspecify.annotations.NullMarked;
