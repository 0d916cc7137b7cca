/** The demo subcommand. */
@NullMarked
package org.splicesig.cli.demo;

import org.jspecify.annotations.NullMarked;
