## The verdict card

verdict = Вердикт
verdict-none = Выберите лучший ответ или поручите выбор
verdict-deciding = Идёт выбор
verdict-unfinished = Не завершено
verdict-stop = Остановить выбор
verdict-fold = Скрыть подробности вердикта
verdict-unfold = Показать подробности вердикта
verdict-share = Учтено ответов: { $count } из { $all }
finding-winner = Побеждает { $name }
finding-only-one = Победителя нет: полностью ответил только { $name }
finding-too-close = Явного победителя нет
finding-abstained = Вердикта нет
orders-agreed = Оба порядка совпали
orders-disagreed = Порядки разошлись
left-out-unfinished = Не учтено: { $name } ещё не закончил
left-out-failed = Не учтено: у { $name } ошибка
left-out-cut = Не учтено: ответ { $name } оборван
left-out-empty = Не учтено: { $name } не дал текста
scores-out-of = Из 10
vote = Голосование
vote-count = { $count } из { $all }
topics-agree = В чём ответы сходятся
topics-disagree = В чём ответы расходятся
topics-wanted = Перечислить, в чём ответы сходятся и расходятся
topics-missing = Списка совпадений нет. { $cause }
topic-not-covered = Не затронуто

## Judging and merging

judge-ellipsis = Судить…
judge-title = Оценить ответы
judge-verb = Начать судейство
judge-detail = Судьи не видят имён и получают каждую пару в обоих порядках. Незавершённые ответы не учитываются.
judge-panel = Судьи
judge-add = Добавить судью
judge-rubric = Критерии
judge-result = Судья { $name }: { $result }
judge-abstained = воздержался
judge-stood-aside = отведён: в каждой паре был его ответ
judge-flipped = Решение менялось вместе с порядком в парах: { $count } из { $all }. Они считаются ничьими
judge-judged-own = Судил собственный ответ, так как другого судьи не было
merge-ellipsis = Объединить…
merge-title = Объединить ответы
merge-verb = Начать объединение
merge-detail = После судейства или голосования объединяются лучшие ответы, иначе все. Незавершённые ответы не учитываются.
merge-go-on = Продолжить с объединённого
merged = Объединённый
merger = Кто объединяет
merger-none = Никто
forecast-calls = { $count } { $count ->
    [one] вызов
    [few] вызова
   *[many] вызовов
    } · { $cost }
forecast-about = Около { $cost }
forecast-at-least = От { $cost }

## Differences

diff-ellipsis = Различия…
diff-title = Различия по словам
diff-from = Первый ответ
diff-to = Второй ответ
diff-same = Ответы одинаковы
diff-cut = Остальное здесь не помещается. Команда «plenum run diff» выводит всё.
repeat-agent = Спросить только { $name }, повторов: { $count }

## Blind

blind = Вслепую
blind-answer = Ответ { $number }
blind-line-up = Агентов: { $count }, скрыты до выбора
blind-until-pick = Выберите лучший ответ, чтобы узнать авторов
blind-not-whole = Этот ответ неполон. Причина будет видна после выбора.
blind-warning = Не все агенты могут принять это целиком. Выберите ответ, чтобы узнать причину.
blind-journal = Шаги раскрыли бы авторов ответов. Чтобы увидеть их, выключите «Вслепую» в сравнении.

## Councils

council = Совет
council-edit = Изменить совет…
council-save-as = Сохранить как совет…
council-detail = Совет — это агент. Он спрашивает { $members } и выбирает между их ответами.
council-votes = Сначала подсчитать одинаковые ответы
council-remove-detail = Его ответы останутся в истории

## Causes

cause-no-method = Не задан способ выбора. Назначьте судью, голосование или агента для объединения.
cause-too-many-judges = Судей может быть не больше { $limit }
cause-too-many-calls = Потребуется больше { $limit } вызовов. Сократите число агентов, судей или вложенных советов.
cause-nothing-to-decide = Нет ни одного полного ответа, выбирать не из чего. Спросите снова.
cause-reply-unreadable = В его ответе не удалось прочитать вердикт. Повторите или возьмите модель сильнее.
cause-answers-do-not-fit = Токенов в ответах около { $tokens }, а { $agent } вмещает { $room }. Возьмите модель побольше.
cause-no-such-council = Совета «{ $name }» нет
cause-member-left-out = Совет решал без { $agent }: полного ответа от него нет
cause-council-undecided = Совет не выявил победителя. Это ответ { $agent }, первого из лидеров.

## Actions

action-new-blind-comparison = Новое слепое сравнение
action-judge = Отдать сравнение судьям…
action-vote = Голосование: подсчитать одинаковые ответы
action-merge = Объединить ответы…
action-diff = Показать различия двух ответов…
obstacle-needs-two-answers = Нужны два готовых ответа
judge-default-rubric = Сначала правильность, затем полнота ответа, затем ясность.
