/** Plumbing that every module shares: decoding, wording, durations and durable files. */
@NullMarked
package org.splicesig.internal.io;

import org.jspecify.annotations.NullMarked;
