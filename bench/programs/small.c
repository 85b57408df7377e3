/* Ten lines, so that starting up is all the cost. */
int count_words(const char *text) {
  int words = 0;
  for (int inside = 0; *text; text++) {
    int is_letter = *text != ' ';
    words += is_letter && !inside;
    inside = is_letter;
  }
  return words;
}
