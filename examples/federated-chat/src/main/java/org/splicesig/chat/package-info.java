/** A small federated chat. Start reading at {@code ChatServer}, then {@code Inbox}. */
@NullMarked
package org.splicesig.chat;

import org.jspecify.annotations.NullMarked;
