"""Makes the search find -ise and -ize alike, and Chinese words inside longer terms."""

import re
from itertools import combinations

from sphinx.search.en import SearchEnglish

CHINESE = re.compile(r"[\u4e00-\u9fff]+")
S_OR_Z = re.compile(r"(?<=\w{3}i)[sz](?=(ation|e|ed|er|ing)s?$)")


class Search(SearchEnglish):
    def split(self, text):
        words = super().split(text)
        words += [S_OR_Z.sub(letter, word) for word in words for letter in "sz"]
        for run in CHINESE.findall(text):  # no spaces show where one word ends
            words += [run[start:end] for start, end in combinations(range(len(run) + 1), 2)]
        return words


def setup(app):
    app.add_search_language(Search)
