/** The replay and capacity subcommands. */
@NullMarked
package org.splicesig.cli.replay;

import org.jspecify.annotations.NullMarked;
