## Activity

activity = Активность
activity-runs = Запуски
activity-usage = Расход
activity-run = Запуск
activity-run-list = Список запусков
activity-state = Состояние
activity-tokens = Токены
activity-cost = Стоимость
activity-started = Начало
activity-journal = Журнал
activity-no-runs = Запусков пока нет
activity-no-runs-detail = Здесь появится каждый вопрос с отправленными запросами и их стоимостью.
activity-unreadable = Не удалось прочитать
status-done = Готово
count-thousands = { $value } тыс.
count-millions = { $value } млн
limit-spent-of = { $amount } из { $limit } сегодня
limit-used-up = Лимит исчерпан: { $amount } из { $limit }
limit-detail = После лимита платное ждёт полуночи
limit-field = Дневной лимит в долларах
limit-none = Без лимита
limit-set = Задать лимит
limit-warning = Израсходовано { $percent } % дневного лимита { $limit }
limit-warning-reached = Дневной лимит { $limit } исчерпан. Платные модели остановлены до полуночи или пока вы не повысите его в разделе «Активность».
journal-steps = Шаги запуска
journal-back = Ко всем запускам
journal-open-conversation = Открыть беседу
journal-asked = Вопрос задан
journal-sent = Запрос отправлен
journal-rejected = Запрос не удался
journal-overflowed = Дальнейшие попытки не записываются
journal-began = Первый токен
journal-rest-elsewhere = Остальное — в беседе.
journal-request-size = { $bytes } { $bytes ->
    [one] байт
    [few] байта
   *[many] байт
    }, секреты скрыты
journal-abridged = Длинные части и данные файлов здесь опущены, см. […]
journal-tokens = Токены: { $input } на входе, { $output } на выходе
usage-period = Период
usage-last-days = Последние { $count } дней
usage-tokens-detail = Вход и выход, по дням
usage-cost-detail = Моделей с ценой, по дням
usage-mean-detail = Среднее время; меньше — лучше
usage-whole-answer = Весь ответ
usage-answers = Ответы
usage-others = Другие агенты
usage-none = За этот период вопросов не было
usage-none-detail = Здесь появятся токены, стоимость и скорость по агентам и дням.

## The spending limit

cause-limit-reached = Дневной лимит расходов ({ $limit_dollars } $) исчерпан. Повысьте его в разделе «Активность», спросите бесплатную модель или дождитесь полуночи.
cause-prompt-over-limit = Один этот запрос превысил бы дневной лимит ({ $limit_dollars } $), поэтому он не отправлен. Сократите его или повысьте лимит в разделе «Активность».
cause-bad-limit = Лимит — это сумма в долларах, не меньше нуля. Оставьте поле пустым, чтобы снять его.

## Names for screen readers

journal-step = Шаг целиком
usage-plots = Графики и итоги
steps-open-workflow = Открыть процесс
steps-whole-run = Весь запуск
calls = Шлюз
calls-list = Вызовы через шлюз
calls-call = Выбранный вызов
calls-none = Вызовов пока нет
calls-none-detail = Здесь появятся вызовы, пришедшие через шлюз с ключом. Запустить шлюз и создать ключи можно в настройках.
calls-only-starts = От длинного вопроса или ответа хранится только начало
