/** What the two queues share. Not API: any of it may change in any release. */
@NullMarked
package org.splicesig.internal;

import org.jspecify.annotations.NullMarked;
