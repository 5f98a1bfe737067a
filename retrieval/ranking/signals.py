"""Measures each candidate against the question. docs/ranking.md says what each signal is worth."""

import numpy as np

from memory.kinds import Kind
from memory.speakers import is_assistant
from retrieval.index.terms import term_id, terms_of
from retrieval.index.traits import Trait
from retrieval.question import Question
from retrieval.ranking.bm25 import Scores
from retrieval.ranking.candidates import Pool
from retrieval.ranking.sentences import Sentences
from retrieval.ranking.threads import Flags, Threads
from retrieval.ranking.timeliness import TOLD_WITHIN

# Below this cosine, a passage that shares no word with the question has nothing to do with it.
# Between two languages, cosines run lower.
RELATED_COSINE, FOREIGN_COSINE = 0.25, 0.2
# For a passage with no vector, the best match by words counts as this many deviations of meaning.
WORDS_AS_MEANING = 3.0
WORDS_AS_COSINE = 0.5
LITERAL_DISCOUNT, LIST_DISCOUNT = 0.4, 0.7
_STATE_NOTHING = {Kind.REQUEST, Kind.CHATTER, Kind.ADVICE, Kind.UNREAL, Kind.PASTED}


def measure(
    question: Question, pool: Pool, threads: Threads, sentences: Sentences
) -> tuple[dict[str, Scores], Flags]:
    """Each signal, unweighted; and which candidates are related, or beside one that is."""
    candidates = pool.candidates
    traits = np.array([candidate.traits for candidate in candidates])
    cosines = np.array([candidate.cosine for candidate in candidates], np.float64)
    by_term = _by_term(pool)
    held, words = by_term > 0, _share_of_best(by_term.sum(axis=1))
    mean, spread = pool.sample.usual_cosine()
    meaning = np.nan_to_num((cosines - mean) / spread)
    close = np.maximum(np.where(np.isnan(cosines), WORDS_AS_MEANING * words, meaning), 0)
    related = (words > 0) | (cosines >= (FOREIGN_COSINE if question.is_foreign else RELATED_COSINE))

    def has(trait: int) -> Scores:
        return (traits & int(trait) > 0).astype(np.float64)

    def covered(*steps: int) -> Scores:
        """The share of the question's words, by rarity, that these turns hold between them."""
        rarity = pool.words.rarity
        shares = np.array([*rarity.values()]) / (sum(rarity[t] for t in question.terms) or 1)
        between = np.logical_or.reduce([threads.at(step, held) for step in steps])
        share: Scores = np.minimum(between @ shares, 1)
        return share

    # The more of the question's own words some exchange holds, the less a paraphrase is needed.
    literal = (exchange := covered(-1, 0)).max()
    alike = np.where(np.isnan(cosines), WORDS_AS_COSINE * words, cosines)
    has_news = sentences.best(np.asarray(sentences.have_topics, np.float64))
    topic = np.where(has_news, sentences.best(sentences.nearness), alike)
    stated = sentences.best(sentences.nearness * ~sentences.are(_STATE_NOTHING))
    sums = threads.joined(sentences.sums())
    asks = has(Trait.ASKS) * (WORDS_AS_MEANING * words + close) / 2
    # What a turn is like counts only as far as it matches, or answers a question that does.
    stake = np.sqrt(np.maximum(words, threads.at(-1, has(Trait.ASKS) * words)))
    assistant = np.array([is_assistant(c.speaker) for c in candidates], np.float64)
    unasked, advice = assistant * (not question.about_the_assistant), sentences.share({Kind.ADVICE})
    pasted = sentences.best(sentences.are({Kind.PASTED}).astype(np.float64))
    neighbours = threads.at(-1, close) + threads.at(-2, close) / 2 + threads.at(1, close) * 0.7
    # A list wants each item once, and a conversation keeps coming back to its own.
    retold = np.minimum(topic, threads.before(topic)) if question.lists else 0 * topic
    identifiers = [term in question.identifiers for term in pool.words.by_term]
    signals = {
        "words": words * literal * (1 + np.isnan(cosines)),  # Twice, if they stand in for meaning.
        "identifier": held[:, identifiers].sum(axis=1) / max(sum(identifiers), 1),
        "meaning": meaning,
        "topic": topic * (1 - LITERAL_DISCOUNT * literal),
        "exchange_topic": np.maximum(topic, threads.across(topic)),
        "whole_topic": np.where(sums.any(axis=1), sentences.nearness_of_sums(sums), alike),
        "agreement": sentences.agreement(),
        "commonness": sentences.commonness(),
        "statement": np.where(sentences.are_read & (not question.about_the_past), stated, topic),
        "state": sentences.share({Kind.STATE}),
        "no_news": sentences.are_read * (1 - has_news),
        "exchange": exchange,
        "context": covered(-2, -1, 0, 1) * (1 - LIST_DISCOUNT * question.lists),
        "neighbours": neighbours * (not question.about_oneself),
        "reply": threads.at(-1, asks),
        "fix": threads.at(-1, pasted * words),
        "thread_words": _share_of_best(pool.words.threads.of(threads.keys)),
        "thread_meaning": threads.best(close),
        "speaker": _by_named_speaker(pool, held),
        "date": _in_named_period(question, pool, held),
        "answer_kind": has(question.wants),
        "sentence_kind": sentences.share(question.kinds),
        "event": stake * has(Trait.OWN_EVENT) * question.about_the_past,
        "own_event": has(Trait.OWN_EVENT) * (question.about_oneself + question.lists) / 2,
        "retold": retold,
        "opening": np.array([c.place == 1 for c in candidates], np.float64) * (1 + question.lists),
        "asking": has(Trait.ENDS_ASKING),
        "length": np.log([len(c.fact_ids) for c in candidates]),
        "answered": assistant * threads.across(close),
        "echo": assistant * threads.across(words),
        "advice": unasked * advice,
        "advised": threads.across(advice),
        "hearsay": unasked * question.about_oneself,
        "assistant": assistant - unasked,
    }
    near = np.logical_or.reduce([threads.at(step, related) for step in (-2, -1, 0, 1)])
    return signals, near | (signals["date"] == 1) | (signals["sentence_kind"] > 0)


def _by_term(pool: Pool) -> Scores:
    """BM25, with a row for each candidate and a column for each term."""
    ids = np.array([candidate.passage_id for candidate in pool.candidates], np.int64)
    scores = np.zeros((len(ids), len(pool.words.by_term)))
    for column, (term, scored) in enumerate(pool.words.by_term.items()):
        scores[:, column] = scored.of(ids)
        if term in pool.words.common:
            wanted = term_id(term)
            holds = [wanted in (candidate.common_terms or ()) for candidate in pool.candidates]
            scores[:, column] = np.array(holds) * pool.words.rarity[term]
    return scores


def _share_of_best(scores: Scores) -> Scores:
    share: Scores = scores / (scores.max() or 1)
    return share


def _by_named_speaker(pool: Pool, held: Flags) -> Scores:
    """1 for the first speaker that the question names, and a half for any other."""
    names = {speaker: terms_of(speaker) for speaker in {c.speaker for c in pool.candidates}}
    terms = list(pool.words.by_term)
    naming = [term for term in terms if any(term in name for name in names.values())]
    if not naming:
        return np.zeros(len(held))
    share = {
        speaker: 1.0 if naming[0] in name else 0.5 * any(term in name for term in naming)
        for speaker, name in names.items()
    }
    # A note that nobody speaks is as much about a person as their own words are.
    mentions = held[:, terms.index(naming[0])].tolist()
    pairs = zip(pool.candidates, mentions, strict=True)
    return np.array([share[c.speaker] if c.speaker else float(named) for c, named in pairs])


def _in_named_period(question: Question, pool: Pool, held: Flags) -> Scores:
    """1 if said in the period or if it spells the date out, and a half if said just after."""
    signal = np.zeros(len(held))
    if not question.periods:
        return signal
    said = np.array([candidate.t_ref.timestamp() for candidate in pool.candidates])
    for period in question.periods:
        start, end = period.start.timestamp(), period.end.timestamp()
        soon = said < end + TOLD_WITHIN.total_seconds()
        signal = np.maximum(signal, (start <= said) * (0.5 * (said < end) + 0.5 * soon))
    # "Last week" in an old note is another week; only a date with a year means the same anywhere.
    if any(term.isdigit() and len(term) == 4 for term in question.date_terms):
        columns = [term in question.date_terms for term in pool.words.by_term]
        signal = np.maximum(signal, held[:, columns].all(axis=1))
    return signal
