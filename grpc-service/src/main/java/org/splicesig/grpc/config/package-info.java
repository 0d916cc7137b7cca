/** Turns files into a service's settings, and keeps them current. Not API. */
@NullMarked
package org.splicesig.grpc.config;

import org.jspecify.annotations.NullMarked;
