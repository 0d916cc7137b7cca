/** The trace commands, and the arguments that name a trace. */
@NullMarked
package org.splicesig.cli.trace;

import org.jspecify.annotations.NullMarked;
